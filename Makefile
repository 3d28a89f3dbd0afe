# `make` builds build/gputune and `make check` tests it. Neither installs packages: scripts/deps does.
VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

PACKAGES := yaml-0.1 jansson hwloc libpcre2-8 libxxhash OpenCL
GT_CPPFLAGS := -iquote tuner -iquote . -Iinclude -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 \
	-DCL_USE_DEPRECATED_OPENCL_1_2_APIS -DGT_VERSION='"$(VERSION)"' \
	$(shell pkg-config --cflags $(PACKAGES))
GT_CFLAGS := -std=c11 -pthread -Wall -Wextra
LIBS ?= $(shell pkg-config --libs $(PACKAGES))
GT_LIBS = $(LIBS) -lm -ldl -pthread
COMPILE = $(CC) $(GT_CPPFLAGS) $(CPPFLAGS) $(GT_CFLAGS) $(CFLAGS) -MMD -MP

SOURCES := $(sort $(shell find tuner advisors -name '*.c'))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter tuner/cli/%,$(SOURCES)))
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tuner/cli/%,$(SOURCES)))

.PHONY: all install clean
all: $(BUILD)/gputune

$(BUILD)/gputune: $(CLI_OBJECTS) $(BUILD)/core.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(GT_LIBS)

$(BUILD)/core.a: $(CORE_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

install: $(BUILD)/gputune
	install -D -m 755 $< $(DESTDIR)$(PREFIX)/bin/gputune

clean:
	rm -rf $(BUILD)

include tests/tests.mk
-include $(CLI_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)
