-- +goose Up
ALTER TABLE outputs ADD COLUMN title TEXT NOT NULL DEFAULT '';
