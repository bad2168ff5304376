"""From result files to tables, claims, figures, the page and MLflow."""
