"""The Python side of the Vamp plugin, whose library is built from plugin/native."""
