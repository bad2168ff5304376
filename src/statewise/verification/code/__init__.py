"""Users' own code: loading it, finding how to call it, and stopping it if it hangs."""
