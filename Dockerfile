FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/halfwise UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra text --no-install-project
COPY . .
RUN uv sync --locked --no-dev --extra text --no-editable

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 halfwise && install -d -o halfwise -m 700 /data
COPY --from=build /opt/halfwise /opt/halfwise
USER halfwise
ENV PATH=/opt/halfwise/bin:$PATH \
    HALFWISE_DATA_DIR=/data \
    HF_HOME=/data/models \
    NUMBA_CACHE_DIR=/home/halfwise/kernels
# Compile the kernels now. On another kind of processor they compile again at the first start.
RUN python -c "from halfwise.app.services.learners import warm_up; warm_up()"
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=120s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
CMD ["halfwise", "serve", "--host", "0.0.0.0"]
