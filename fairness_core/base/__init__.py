"""What everything else stands on: errors, options and files. It knows no subject."""
