"""PostgreSQL and Valkey, installed and run by Adsum itself."""
