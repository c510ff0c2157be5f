MAX_MEGABYTES = 10
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_ROWS = 100_000
# Titles, headings and totals do not count against the limit.
SPARE_ROWS = 50
# Spreadsheets may write out every empty row that a sheet can have.
MAX_LINES = 2**20 + SPARE_ROWS
MAX_COLUMNS = 1000
# Longer than anything that is imported, so a cell that is cut to this is either refused or ignored.
LONGEST_CELL = 400
MAX_UNPACKED_BYTES = 100 * 1024 * 1024
