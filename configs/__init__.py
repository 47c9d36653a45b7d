"""Installed as `dbnetpp_plugin.configs`."""
