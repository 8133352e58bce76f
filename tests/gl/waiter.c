// A plugin whose constructor, and so the loader's lock, waits for the game.
void wait_for_the_render_thread(void);

__attribute__((constructor)) static void start(void) { wait_for_the_render_thread(); }
