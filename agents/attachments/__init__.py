"""Images, text files and PDFs that a member sends with a prompt or a steer."""
