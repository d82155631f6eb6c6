"""Worker processes, the scheduling of files and pages among them, and limits on time and memory."""
