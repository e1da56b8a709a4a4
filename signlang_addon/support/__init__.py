"""What every floor needs: the error, files, caches, child processes and progress."""
