"""Flat drawing: shapes, text and the widgets of menus."""
