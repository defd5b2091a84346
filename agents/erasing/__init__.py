"""Takes content away for good, on the record, and leaves every proof valid."""
