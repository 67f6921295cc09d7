"""From blocks to terminal text and export formats."""
