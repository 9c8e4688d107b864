"""What the pairs suggest about their parts. All of it is hypothesis: only selection decides."""
