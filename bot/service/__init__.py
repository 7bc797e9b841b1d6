"""Brings a thread in line with what is known. It needs a store and a queue, and knows neither Redis nor Celery."""
