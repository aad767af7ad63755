import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["host/**", "pages/**", "plugins/**"], languageOptions: { globals: globals.browser } },
];
