FROM python:3.11-slim AS build
RUN python -m venv /opt/sameframe
WORKDIR /src
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY app app
COPY templates templates
COPY static static
ARG EXTRAS=postgres,mcp
RUN /opt/sameframe/bin/pip install --no-cache-dir --constraint requirements.txt ".[$EXTRAS]"

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /data --create-home sameframe
COPY --from=build /opt/sameframe /opt/sameframe
ENV PATH=/opt/sameframe/bin:$PATH SAMEFRAME_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# The empty ProxyHandler keeps a configured HTTP proxy out of a check on this same container.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=4)"]
ENTRYPOINT ["sameframe"]
CMD ["serve", "--host", "0.0.0.0"]
