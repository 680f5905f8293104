"""Operations that answer questions. None of them writes a record."""
