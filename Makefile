# `make demo` and `make test` each work alone on a Debian machine that has only Rust and make.

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
FUZZ_SECONDS ?= 300
PANE := earwitness-picture

.PHONY: demo test install bench accuracy fuzz picture alsa

demo: alsa
	cargo run --release --locked -- demo

test: alsa
	cargo test --locked

install: alsa
	cargo install --locked --path .

# Needs sox, ffmpeg and GNU time; times hotato too if it is on PATH.
bench: alsa
	cargo build --release --locked
	python3 bench/run.py target/release/earwitness target/bench $(REAL_CALLS)
	python3 bench/replay.py target/release/earwitness target/bench

# Rewrites the tables of docs/accuracy.md. Needs git, ffmpeg, numpy and the evaluation kit in ../shared.
accuracy: alsa
	cargo build --release --locked
	python3 bench/accuracy.py target/release/earwitness target/accuracy ../shared

# Needs a C++ compiler. FUZZ_SECONDS is for each target.
fuzz:
	fuzz/run $(FUZZ_SECONDS)

# Needs tmux, Pillow and the DejaVu fonts.
picture: alsa
	cargo build --release --locked
	tmux -u new-session -d -s $(PANE) -x 120 -y 37 \
	  'LC_ALL=C.UTF-8 target/release/earwitness demo --call broken-contract --reviewer qa'
	sleep 2 && tmux send-keys -t $(PANE) n && sleep 1
	python3 fixtures/screenshot.py $(PANE) assets/screenshot.png; tmux kill-session -t $(PANE)

alsa:
	@if [ "$$(uname)" = Linux ] && ! { pkg-config --exists alsa && command -v cc; } >/dev/null 2>&1; then \
	  echo "Playback needs the ALSA headers. Installing libasound2-dev, pkg-config and gcc with apt-get."; \
	  $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq libasound2-dev pkg-config gcc libc6-dev; \
	fi
