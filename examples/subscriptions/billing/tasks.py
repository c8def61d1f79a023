import logging
import os
import smtplib
import time
from email.message import EmailMessage

import stripe
from amqp.exceptions import AMQPError
from celery import Celery, signals
from kombu.exceptions import OperationalError as BrokerError
from sqlalchemy.exc import DBAPIError

from .models import Email, Invoice, Session, engine
from .payments import dollars, stripe_client

log = logging.getLogger(__name__)

app = Celery("billing", broker=os.environ["BROKER_URL"])
app.conf.update(
    broker_transport_options={"confirm_publish": True, "max_retries": 1, "interval_start": 0.2},
    task_acks_late=True,
    task_reject_on_worker_lost=True,
    task_ignore_result=True,
    worker_enable_remote_control=False,
)

RETRY = {"autoretry_for": (Exception,), "max_retries": 10, "default_retry_delay": 1}

# Celery does the retrying in the worker.
stripe_api = stripe_client(retries=0)


def wait_for_services():
    for attempts_left in reversed(range(180)):
        try:
            with engine.connect(), app.connection_for_write() as broker:
                broker.connect()
            engine.dispose()
            return
        except (DBAPIError, BrokerError, AMQPError, OSError) as error:
            if not attempts_left:
                raise
            log.warning("waiting for MySQL and RabbitMQ: %s", error)
            time.sleep(1)


@signals.worker_init.connect
def on_worker_init(**_):
    wait_for_services()


def enqueue(task, row_id, **options):
    task.apply_async([row_id], confirm_timeout=3, **options)


def queue_email(db, recipient, subject, body):
    """Send a mail if the caller's transaction commits.

    The task locks the row, so it waits for that transaction, and finds nothing after a rollback.
    """
    email = Email(recipient=recipient, subject=subject, body=body)
    db.add(email)
    db.flush()
    enqueue(send_email, email.id)


@app.task(**RETRY)
def send_email(email_id):
    with Session.begin() as db:
        email = db.get(Email, email_id, with_for_update=True)
        if email is None or email.sent:
            return
        message = EmailMessage()
        message["From"] = "billing@example.com"
        message["To"] = email.recipient
        message["Subject"] = email.subject
        message["Message-ID"] = f"<{email.id}@example.com>"
        message.set_content(email.body)
        with smtplib.SMTP(
            os.environ["SMTP_HOST"], int(os.environ["SMTP_PORT"]), "billing.example.com", timeout=3
        ) as smtp:
            smtp.send_message(message)
        email.sent = True


@app.task(**RETRY)
def collect_invoice(invoice_id):
    with Session.begin() as db:
        invoice = db.get(Invoice, invoice_id, with_for_update=True)
        if invoice is None or invoice.status != "open":
            return
        subscription = invoice.subscription
        recipient = subscription.user.email
        try:
            intent = stripe_api.payment_intents.create(
                {
                    "amount": invoice.amount,
                    "currency": "usd",
                    "payment_method": subscription.payment_method,
                    "confirm": True,
                    "metadata": {"invoice_id": invoice.id},
                },
            )
        except stripe.CardError:
            invoice.status = "failed"
            subscription.status = "payment_failed"
            queue_email(db, recipient, "Your payment failed", "Please try another card.")
            return
        invoice.status = "paid"
        invoice.payment_intent_id = intent.id
        subscription.status = "active"
        receipt = f"You paid {dollars(invoice.amount)} for the {subscription.plan} plan."
        queue_email(db, recipient, "Your receipt", receipt)
