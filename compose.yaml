# docker compose run --rm --service-ports autograder COMMAND ...    See docs/container.md.
services:
  autograder:
    build:
      context: .
      dockerfile: container/Dockerfile
    pull_policy: build # So that the image follows this checkout. It is never fetched.
    init: true
    volumes:
      - type: bind
        source: ${COURSE:-.}
        target: /work
    tmpfs:
      - /tmp # Students' code writes here, and Landlock may deny what is on the shared folder.
    environment:
      PORT: ${MARK_PORT:-8888}
      AUTOGRADER_TOKEN: # For pull and push. It comes from your shell, if it is set there.
    ports:
      - 127.0.0.1:${MARK_PORT:-8888}:${MARK_PORT:-8888}
    security_opt:
      - no-new-privileges:true
