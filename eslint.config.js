import js from "@eslint/js";
import globals from "globals";

// A page that is opened from a file may not load modules, so these are plain scripts that name what they share.
export default [
  js.configs.recommended,
  {
    files: ["arith_zoo/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { eqeqeq: "error", "no-eval": "error", "no-new-func": "error", "no-var": "error", "prefer-const": "error" },
  },
];
