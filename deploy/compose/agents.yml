# Serves other agents at http://127.0.0.1:7420/mcp, and containers on fastclock's networks at
# http://fastclock:7420/mcp. Name the agents in fastclock.env, or with settings.yml. See docs/agents.md.
services:
  fastclock:
    environment:
      ISOSCELES_AGENTS__LISTEN: 0.0.0.0:7420
      ISOSCELES_AGENTS__REMOTE_HOSTS: fastclock
    ports: ["127.0.0.1:${AGENTS_PORT:-7420}:7420"]
