"""Reading your own data: files of many digits (CSV, IDX), and pictures of one."""
