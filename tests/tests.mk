# Each tests/unit/test_NAME.c is one program; the other files there are shared by all of them.
UNIT_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT)
	rm -f $@
	$(AR) qcs $@ $^

$(UNIT_PROGRAMS): %: %.o $(BUILD)/tests/unit/support.a $(BUILD)/core.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(GT_LIBS) $(shell pkg-config --libs check)

.PHONY: check check-unit
check: check-unit

check-unit: $(UNIT_PROGRAMS)
	@set -e; for program in $^; do $$program; done

-include $(UNIT_PROGRAMS:=.d) $(UNIT_SUPPORT:.o=.d)
