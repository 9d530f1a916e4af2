/** walguard's adapters for SQLite, its files and the side folder. None of them is public. */
@SuppressWarnings("module") // The module dev.walguard is built after this one.
module dev.walguard.sqlite {
  requires dev.walguard.ports;
  requires org.xerial.sqlitejdbc;
  requires com.google.gson;
  requires static org.jspecify;

  exports dev.walguard.sqlite.engine to
      dev.walguard;
  exports dev.walguard.sqlite.format to
      dev.walguard;

  uses dev.walguard.ports.history.HistoryStores.Provider;

  exports dev.walguard.sqlite.history to
      dev.walguard;
  exports dev.walguard.sqlite.io to
      dev.walguard;
  exports dev.walguard.sqlite.session to
      dev.walguard;
  exports dev.walguard.sqlite.store to
      dev.walguard;
}
