# libgputune. `make lib` builds it, and `make install-lib` installs it under PREFIX and DESTDIR.
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
OBJCOPY ?= objcopy

LIB_PACKAGES := yaml-0.1 hwloc
LIB_SONAME := libgputune.so.1
LIB_STATIC := $(BUILD)/libgputune.a
LIB_SHARED := $(BUILD)/$(LIB_SONAME)

lib_objects_of = $(patsubst %.c,$(BUILD)/pic/%.o,$(sort $(wildcard $1)))
LIB_OBJECTS := $(call lib_objects_of,tuner/lib/*.c)
# The linker takes from these only what the library calls.
LIB_PARTS := $(call lib_objects_of,tuner/base/*.c tuner/model/*.c tuner/host/*.c \
	tuner/profile/format.c tuner/profile/ids.c)

.PHONY: lib install-lib uninstall-lib
all: lib
lib: $(LIB_STATIC) $(BUILD)/libgputune.so

# objcopy needs machine code, which link-time optimization would put off.
$(BUILD)/pic/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -fPIC -fno-lto -ffunction-sections -fdata-sections -c -o $@ $<

$(BUILD)/pic/parts.a: $(LIB_PARTS)
	rm -f $@
	$(AR) qcs $@ $^

# One object in which every other name is local, so that a static link can't clash either.
$(BUILD)/pic/gputune.o: $(LIB_OBJECTS) $(BUILD)/pic/parts.a
	$(CC) -r -nostdlib -o $@ $^
	$(OBJCOPY) --wildcard --keep-global-symbol='gputune_*' $@

$(LIB_STATIC): $(BUILD)/pic/gputune.o
	rm -f $@
	$(AR) qcs $@ $^

$(LIB_SHARED): $(BUILD)/pic/gputune.o
	$(LINK) -shared -Wl,-soname,$(LIB_SONAME),--gc-sections \
		$(shell pkg-config --libs $(LIB_PACKAGES)) -lm

$(BUILD)/libgputune.so: $(LIB_SHARED)
	ln -sf $(LIB_SONAME) $@

install-lib: lib
	install -d '$(DESTDIR)$(INCLUDEDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig'
	install -m 644 include/gputune.h '$(DESTDIR)$(INCLUDEDIR)'
	install -m 644 $(LIB_STATIC) $(LIB_SHARED) '$(DESTDIR)$(LIBDIR)'
	ln -sf $(LIB_SONAME) '$(DESTDIR)$(LIBDIR)/libgputune.so'
	printf '%s\n' 'prefix=$(PREFIX)' \
		'libdir=$(patsubst $(PREFIX)/%,$${prefix}/%,$(LIBDIR))' \
		'includedir=$(patsubst $(PREFIX)/%,$${prefix}/%,$(INCLUDEDIR))' '' \
		'Name: gputune' 'Description: Reads the profiles that gputune writes' \
		'Version: $(VERSION)' 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} -lgputune' \
		'Libs.private: -lyaml -lhwloc -lm' >'$(DESTDIR)$(LIBDIR)/pkgconfig/gputune.pc'
	chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/gputune.pc'

uninstall-lib:
	rm -f '$(DESTDIR)$(INCLUDEDIR)/gputune.h' $(foreach file,libgputune.a libgputune.so \
		$(LIB_SONAME) pkgconfig/gputune.pc,'$(DESTDIR)$(LIBDIR)/$(file)')

-include $(LIB_OBJECTS:.o=.d) $(LIB_PARTS:.o=.d)
