// The roles that a column can be given, and what they mean to the API.

export const ROLES = [
  ["text", "Text"],
  ["number", "Number"],
  ["category", "Category"],
  ["date", "Date"],
  ["embedding", "Embedding"],
  ["ignored", "Left out"],
  ["id", "Id, left out"],
  ["id_column", "Id for exports"],
  ["label_column", "Labels so far"],
  ["truth_column", "Answers to simulate"],
];
/** One column at most has each of these. */
const SINGLE = ["id_column", "label_column", "truth_column"];
const FEATURES = ["text", "number", "category", "date", "embedding"];
// Many an innocent column holds these.
const COMMON = new Set(["0", "1", "-1", "yes", "no", "y", "n", "true", "false", "t", "f"]);

const fold = (text) => text.trim().toLowerCase();
export const isFeature = (role) => FEATURES.includes(role);
export const roleInPool = (pool, column) => SINGLE.find((role) => pool[role] === column.name) ?? column.kind;

/** `chosen` maps names to roles. A column that loses a single role to another is left out. */
export function withRole(pool, chosen, name, role) {
  const next = new Map(chosen);
  for (const column of SINGLE.includes(role) ? pool.columns : []) {
    if ((chosen.get(column.name) ?? roleInPool(pool, column)) === role) next.set(column.name, "ignored");
  }
  return next.set(name, role);
}

/** Whether a column holds nothing but the names of the classes. The server cannot know, as they come later. */
export function holdsClasses(column, classes) {
  const names = classes.map(fold).filter((name) => !COMMON.has(name));
  const values = column.samples.map(fold); // only one, where the file is sorted by class
  return values.length > 0 && values.every((value) => names.includes(value));
}

/** The body of POST /pools/{id}/copies, or null if the pool has these roles already. */
export function copyOptions(pool, chosen) {
  const changed = (column) => chosen.has(column.name) && chosen.get(column.name) !== roleInPool(pool, column);
  if (!pool.columns.some(changed)) return null;
  const options = {};
  const roles = [];
  for (const column of pool.columns) {
    const role = chosen.get(column.name) ?? roleInPool(pool, column);
    if (SINGLE.includes(role)) options[role] = column.name;
    else roles.push([column.name, role]);
  }
  // What the upload was told about numbers and dates is known only from its columns.
  const agreed = (kind, field) => {
    const values = new Set(
      pool.columns.filter((column) => column.kind === kind).map((column) => column[field]),
    );
    return values.size === 1 ? [...values][0] : null;
  };
  return {
    ...options,
    roles: Object.fromEntries(roles),
    decimal: agreed("number", "decimal"),
    day_first: agreed("date", "day_first"),
  };
}
