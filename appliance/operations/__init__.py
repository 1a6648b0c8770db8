"""Running a site: the offline bundle, backups, and the checks of `appliance doctor`."""
