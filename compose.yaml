# PostgreSQL, one web process and two workers. See docs/deploying.md.

x-sameframe: &sameframe
  build: .
  env_file: .env
  environment:
    SAMEFRAME_MODE: ${SAMEFRAME_MODE:?Set SAMEFRAME_MODE to live or demo in .env}
    SAMEFRAME_DATA_DIR: /data
    # A database holds one mode's data, and is named after it.
    SAMEFRAME_DATABASE_URL: postgresql://sameframe:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/${SAMEFRAME_MODE}
  volumes:
    - pictures:/data
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 20s

services:
  web:
    <<: *sameframe
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *sameframe
    # Metrics, for the compose network only. On this port they also answer the image's health check.
    command: [worker, --host, 0.0.0.0, --port, "8000"]
    deploy:
      replicas: 2

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: sameframe
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_DB: ${SAMEFRAME_MODE}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sameframe]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  pictures:
  database:
    name: sameframe-${SAMEFRAME_MODE}-database
