{site: fra, admins: 198.51.100.0/28}
