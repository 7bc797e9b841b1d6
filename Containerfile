# One image for every part of the service: see compose.yaml and docs/deploying.md.
# BASE is Debian 12 or later, or Ubuntu 24.04 or later.
ARG BASE=debian:12
FROM ${BASE}

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      ca-certificates git libseccomp2 python3 python3-venv redis-server \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --create-home crashbot \
 && install -d -o crashbot -m 700 /data \
 && python3 -m venv /opt/crashbot
ENV PATH=/opt/crashbot/bin:$PATH

COPY pyproject.toml requirements.lock README.md LICENSE /src/
COPY bot /src/bot
COPY config /src/config
COPY tasks /src/tasks
RUN pip install --no-cache-dir --constraint /src/requirements.lock /src && rm -rf /src

# Debian 12's Docker client is too old for today's engines, and brings a daemon along.
RUN client=$(CRASHBOT_CACHE=/opt/docker python -c 'from bot.host.programs import tool; print(tool("docker", "docker-cli"))') \
 && ln -s "$client" /opt/crashbot/bin/docker \
 && rm -rf /opt/docker/conda-index \
 && docker --version

USER crashbot
WORKDIR /home/crashbot
CMD ["crashbot", "--help"]
