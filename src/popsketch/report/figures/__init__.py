"""The figures. Each is drawn once, as shapes, which become the page's SVG and the files."""
