FROM python:3.11-slim
WORKDIR /app
ENV PYTHONPATH=/app/vendor LD_LIBRARY_PATH=/app/vendor/.libs PYTHONUNBUFFERED=1
COPY vendor vendor
COPY fakes fakes
COPY billing billing
CMD ["python", "-m", "gunicorn", "--bind=0.0.0.0:8000", "--threads=4", "--preload", "billing.web:create_app()"]
