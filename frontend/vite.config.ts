import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Where `npm run dev` finds `countersign up`. */
const SERVER = "http://127.0.0.1:8000";

/** Sonner injects its styles with no nonce. `styles/index.css` imports them instead. */
const sonnerWithoutInlineStyles: Plugin = {
  name: "sonner-without-inline-styles",
  apply: "build",
  transform: {
    filter: { id: /sonner\/dist\/index\.mjs$/ },
    handler: (code) => code.replace(/^__insertCSS\(.*$/m, ""),
  },
};

export default defineConfig({
  plugins: [react(), tailwindcss(), sonnerWithoutInlineStyles],
  // The server puts a fresh nonce here in each response.
  html: { cspNonce: "__STYLE_NONCE__" },
  resolve: { tsconfigPaths: true },
  worker: { format: "es" },
  build: {
    // The Content-Security-Policy allows no font from a data: URL.
    assetsInlineLimit: 0,
    // Syntax grammars are large, many, and each is fetched only when a diff needs it.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    // The server reads it, to name a page's files in the page itself.
    manifest: "manifest.json",
    // Left alone, icons and what every page needs are split into dozens of files, each a request.
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [
            { name: "shared", tags: ["$initial"] },
            { name: "icons", test: /lucide-react/ },
            { name: "review", test: /features\/review\/tabs|features\/sessions\/place/ },
            { name: "conversation", test: /features\/conversation\/Conversation/ },
          ],
        },
      },
    },
  },
  server: {
    proxy: {
      "/api": { target: SERVER },
      "/_allauth": { target: SERVER },
      "/ws": { target: SERVER, ws: true },
    },
  },
});
