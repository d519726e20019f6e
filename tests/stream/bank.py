"""A small flow that knows nothing of news: payments are checked, then summed by account."""

import json

from msgspec import Struct

from stream.agent import Agent, Stage, Topology
from stream.errors import Rejection
from stream.tables import Table
from stream.topics import Input, Rejected, Topic


class Payment(Struct):
    account: str
    amount: int


PAYMENTS = Topic("payments", bytes, public=True)
CHECKED = Topic("checked", Payment)
REFUSED = Topic("refused", Rejected, partitioned=False)
RECEIPTS = Topic("receipts", Payment, partitioned=False, public=True)
BALANCES = Table("bank.balances", list[int], cached=2)
REFUSALS = Table("bank.refusals", Rejected)
UNLUCKY, UNWRITABLE = 13, 17


class Checker(Agent):
    def __init__(self, context):
        self.context = context

    def process(self, record):
        payment = Payment(**json.loads(record))
        if payment.amount < 0:
            raise Rejection("the amount is negative")
        self.context.emit(CHECKED, payment, payment.account)


class Accountant(Agent):
    def __init__(self, context):
        self.context, self.balances = context, context.table(BALANCES)

    def process(self, record):
        amounts = self.balances.get(record.account, [])
        amounts.append(object() if record.amount == UNWRITABLE else record.amount)
        self.balances[record.account] = amounts
        self.context.emit(RECEIPTS, record)
        if record.amount == UNLUCKY:
            raise ZeroDivisionError("unlucky")


class Clerk(Agent):
    def __init__(self, context):
        self.refusals = context.table(REFUSALS)

    def process(self, record):
        self.refusals[record.id] = record


CHECKING = Stage("checker", (PAYMENTS,), Checker)
ACCOUNTING = Stage("accountant", (CHECKED,), Accountant)
BANK = Topology((CHECKING, ACCOUNTING, Stage("clerk", (REFUSED,), Clerk)), (RECEIPTS,), REFUSED, partitions=3)


def payment(account, amount):
    return Input("payments", json.dumps({"account": account, "amount": amount}).encode())
