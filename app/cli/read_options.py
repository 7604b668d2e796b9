"""The options of every command that reads a table. Each is found from the file unless it is given."""

from typing import Annotated

import typer

Separator = Annotated[str | None, typer.Option(help="Between the cells of a text file.")]
Encoding = Annotated[str | None, typer.Option(help="Of a text file, such as cp1250.")]
Header = Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")]
SkipRows = Annotated[int | None, typer.Option(help="The number of rows above the table.")]
Quotes = Annotated[bool, typer.Option(help="Whether quotation marks enclose cells.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
TextColumn = Annotated[list[str] | None, typer.Option(help="A column of free text.")]
IgnoreColumn = Annotated[list[str] | None, typer.Option(help="A column that is no feature.")]
