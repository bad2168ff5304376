"""One module a question: settings in, result files out."""
