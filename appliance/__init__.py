"""An offline assistant for bank branch employees."""
