import unittest

from shop.orders import Ledger


class LedgerTest(unittest.TestCase):
    def test_charges_add_up(self):
        ledger = Ledger()
        ledger.charge(1, 500)
        ledger.charge(1, 250)
        self.assertEqual(ledger.balance(1), 750)
