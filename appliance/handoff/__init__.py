"""The queue between employees and the operators who help them."""
