// Frees every seat, and forgets all orders, payments and messages.
require('./app').reset();
