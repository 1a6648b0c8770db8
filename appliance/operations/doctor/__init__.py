"""Checks of a site and its machine. They create, migrate and repair nothing."""
