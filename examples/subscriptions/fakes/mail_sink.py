"""An SMTP server that logs each message and delivers nothing."""

import signal
from email import message_from_bytes

from aiosmtpd.controller import Controller


class Sink:
    async def handle_DATA(self, server, session, envelope):
        print(f"to {', '.join(envelope.rcpt_tos)}: {message_from_bytes(envelope.content)['Subject']}")
        return "250 OK"


signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
Controller(Sink(), hostname="0.0.0.0", port=1025, server_hostname="mail").start()
signal.sigwait({signal.SIGINT, signal.SIGTERM})
