# No fault harms the customer.
