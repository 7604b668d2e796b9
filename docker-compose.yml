# Put HALFWISE_TOKEN and POSTGRES_PASSWORD in a file .env beside this one. Neither has a default.
services:
  halfwise:
    build: .
    environment:
      HALFWISE_TOKEN: ${HALFWISE_TOKEN:?set it to a long random secret}
      HALFWISE_DATABASE_URL: postgresql://halfwise@postgres/halfwise
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a long random secret}
      HALFWISE_TEXT_MODEL: ${HALFWISE_TEXT_MODEL:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - caches:/data
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: halfwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random secret}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, halfwise]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  caches:
  database:
