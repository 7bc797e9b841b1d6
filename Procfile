web: python -P -m bot.web
worker: python -P -m tasks.worker
scheduler: python -P -m tasks.scheduler
