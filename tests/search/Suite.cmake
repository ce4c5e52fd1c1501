add_criterion_test(search_tests
  SOURCES search/coverage.c search/fixture.c search/quality.c search/simulate.c ../cli/table.c ../cli/util.c
  LIBRARIES kltune_search klgen_jansson)
