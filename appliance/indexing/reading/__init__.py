"""Reading files: each format yields blocks, and one shared stage makes a document of them."""
