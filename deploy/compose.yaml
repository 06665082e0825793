# Two servers on one durable Redis and one PostgreSQL:
# docker compose -f deploy/compose.yaml up --build
# Clients take both: --server 127.0.0.1:50051,127.0.0.1:50052
name: tablefold

x-server: &server
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    TABLEFOLD_REDIS_URL: redis://redis:6379
    TABLEFOLD_DATABASE_URL: postgresql://tablefold@postgres:5432/tablefold
    # Apart from the URL, it needs no escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-tablefold}
    TABLEFOLD_ADMIN_KEY: ${TABLEFOLD_ADMIN_KEY:-}
    TABLEFOLD_API_KEY: ${TABLEFOLD_API_KEY:-}
    TABLEFOLD_CORS_ORIGINS: ${TABLEFOLD_CORS_ORIGINS:-}
    TABLEFOLD_WEB_APP: ${TABLEFOLD_WEB_APP:-}
    TABLEFOLD_WEB_PORT: "8080"
    TABLEFOLD_METRICS_PORT: "9090"
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 20s

services:
  server-1:
    <<: *server
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8081:8080"]

  server-2:
    <<: *server
    ports: ["127.0.0.1:50052:50051", "127.0.0.1:8082:8080"]

  # It holds every hand and secret, so it has no published port.
  redis:
    image: redis:7.2
    command: [redis-server, /etc/redis/redis.conf]
    volumes:
      - ./redis.conf:/etc/redis/redis.conf:ro
      - matches:/data
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 60
    restart: unless-stopped

  # It holds every closed match's secrets, so it has no published port either.
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: tablefold
      POSTGRES_PASSWORD: *password
    volumes:
      - archive:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since it answers on its socket while it is still being set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tablefold]
      interval: 2s
      retries: 60
    restart: unless-stopped

volumes:
  matches:
  archive:
