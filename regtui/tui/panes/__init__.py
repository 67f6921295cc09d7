"""The rectangles that tabs are made of. Each draws itself, and gives the moving keys their meaning."""
