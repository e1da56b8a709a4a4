"""Sign a spreadsheet of sentences with several workers. `running.batch` is the way in."""
