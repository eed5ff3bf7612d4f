"""The paper's statements as code, and proving and searching over families of graphs."""
