"""The language server. `vscode/` holds its client for VS Code."""
